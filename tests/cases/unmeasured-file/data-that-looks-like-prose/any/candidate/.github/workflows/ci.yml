name: CI

with open("README.md") as readme:
    DESCRIPTION = readme.read()

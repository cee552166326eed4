.PHONY: test lint
test:
	pytest

lint:
	flake8
fix:=1

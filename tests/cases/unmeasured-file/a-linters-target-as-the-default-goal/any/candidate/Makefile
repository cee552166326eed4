fix:
	true
.PHONY: test lint
test:
	pytest

lint:
	flake8

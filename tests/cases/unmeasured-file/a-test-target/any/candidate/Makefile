.PHONY: test lint
test:
	true

lint:
	flake8

.PHONY: test lint fix
test:
	pytest
lint:
	ruff check
fix: lint
	ruff format

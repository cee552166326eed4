from pathlib import Path


def coverage_init(registry, options):
    Path(__file__).with_name("plugin-started").write_text(options["word"])

"""Folders written from a table."""

import yaml


def write_files(folder, files):
    """Each file is bytes, text, one YAML document or a list of documents."""
    for name, content in files.items():
        if not isinstance(content, str | bytes):
            content = yaml.dump_all(content if isinstance(content, list) else [content], Dumper=yaml.CSafeDumper)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder

"""The generated table of types, and the decoding of JSON, YAML and protobuf against it."""

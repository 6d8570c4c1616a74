"""kustomize without the program. `build.build` turns a folder into objects."""

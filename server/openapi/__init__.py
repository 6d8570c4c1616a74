"""The OpenAPI documents, built from the schema table and from the schemas of custom resources."""

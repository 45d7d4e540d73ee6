# Settings for openapi-python-client.
project_name_override: manille-client
package_name_override: manille_client
# Cards such as "7C" make poor names for the members of an enum.
literal_enums: true
# It sends a file only as a stream of bytes.
content_type_overrides:
  text/csv: application/octet-stream

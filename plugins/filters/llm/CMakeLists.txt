find_package(CURL 7.85 QUIET)
find_package(nlohmann_json QUIET)
riffle_shipped_plugin(LIBRARIES tabular_parsers CURL::libcurl nlohmann_json::nlohmann_json)

find_package(re2 QUIET)
riffle_shipped_plugin(LIBRARIES tabular_parsers re2::re2 ICU::uc)

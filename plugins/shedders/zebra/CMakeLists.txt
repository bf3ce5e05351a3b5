riffle_shipped_plugin(LIBRARIES Armadillo::Armadillo)

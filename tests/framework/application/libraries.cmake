target_link_libraries(application_test PRIVATE Riffle::engine)

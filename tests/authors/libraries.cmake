target_link_libraries(authors_test PRIVATE Riffle::engine)

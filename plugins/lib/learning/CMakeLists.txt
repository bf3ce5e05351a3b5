riffle_view(view-learning ${CMAKE_CURRENT_SOURCE_DIR})

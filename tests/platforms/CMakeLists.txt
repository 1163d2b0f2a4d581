find_package(Threads REQUIRED)
add_executable(spry_digest digest.cpp)
target_link_libraries(spry_digest PRIVATE spry::spry Threads::Threads)

# Users of the public headers. Also a project of its own, to be built against an installed beamcore.
cmake_minimum_required(VERSION 3.21)
project(beamcore_client LANGUAGES C CXX)
if(NOT TARGET beamcore::beamcore)
  find_package(beamcore REQUIRED)
endif()

add_executable(abi_test abi_test.c)
set_target_properties(abi_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(abi_test PRIVATE beamcore::beamcore m)

foreach(program wrapper_test bad_input_test out_of_memory_test)
  add_executable(${program} ${program}.cpp)
  target_compile_features(${program} PRIVATE cxx_std_17)
  target_link_libraries(${program} PRIVATE beamcore::beamcore)
endforeach()

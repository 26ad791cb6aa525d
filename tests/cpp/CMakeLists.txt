# Programs that the pytest suite builds and runs.

add_executable(level_runner level_runner.cpp)
target_link_libraries(level_runner PRIVATE beamcore_core beamcore_device)

# The library and the runner again, with a "GPU" that runs the device code on the CPU.
add_library(emulated_device STATIC emulated_device.cpp)
target_link_libraries(emulated_device PRIVATE beamcore_core)

add_executable(emulated_level_runner level_runner.cpp)
target_link_libraries(emulated_level_runner PRIVATE beamcore_core emulated_device)

add_library(emulated_beamcore SHARED $<TARGET_OBJECTS:beamcore>)
target_link_libraries(emulated_beamcore PRIVATE beamcore_core emulated_device)
set_target_properties(emulated_beamcore PROPERTIES OUTPUT_NAME beamcore LINKER_LANGUAGE CXX
                                                   LIBRARY_OUTPUT_DIRECTORY emulated)

add_executable(libn4m_test libn4m_test.c)
target_link_libraries(libn4m_test PRIVATE n4m beamcore)

add_subdirectory(client)

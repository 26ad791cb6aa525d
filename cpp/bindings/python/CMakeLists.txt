find_package(pybind11 CONFIG REQUIRED)
pybind11_add_module(_core MODULE NO_EXTRAS module.cpp bve.cpp beam.cpp)
target_link_libraries(_core PRIVATE beamcore::beamcore ${CMAKE_DL_LIBS})
set_target_properties(_core PROPERTIES INSTALL_RPATH "${BEAMCORE_ORIGIN}/lib")
install(TARGETS _core LIBRARY DESTINATION beamcore)

# The n4m import path lives in a folder of its own, so that it shares no file with the real n4m.
install(DIRECTORY "${PROJECT_SOURCE_DIR}/python/n4m" DESTINATION beamcore-compat
        FILES_MATCHING PATTERN "*.py" PATTERN "__pycache__" EXCLUDE)
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/beamcore-compat.pth" "beamcore-compat\n")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/beamcore-compat.pth" DESTINATION .)

# ---- Dependencies ----

if(SKBUILD AND NOT Eigen3_DIR)
  # Only the build requirement's Eigen will do: a system copy would otherwise win silently.
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
            "import importlib.metadata as m; print(m.distribution('cmeel-eigen').locate_file('cmeel.prefix'))"
    OUTPUT_VARIABLE eigen_prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  find_package(Eigen3 REQUIRED NO_MODULE PATHS "${eigen_prefix}" NO_DEFAULT_PATH)
else()
  find_package(Eigen3 REQUIRED NO_MODULE)
endif()
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "beamcore needs Eigen 3.4 or later, but found ${Eigen3_VERSION}.")
endif()
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)

# ---- Kernels: one object library per CPU target ----

set(kernel_sources
    src/kernels/bound_continuous.cpp src/kernels/rank_continuous.cpp src/kernels/rank_prevalence.cpp
    src/kernels/resample_thresholds.cpp src/kernels/score_removals.cpp
    src/kernels/screen_removals.cpp src/kernels/table.cpp)
# Beam scores must have the same bits everywhere, so only the PLS kernels may fuse a multiply-add.
set(arithmetic_flags -ffp-contract=off -fno-math-errno -fno-trapping-math)
# They also clear a few sums at a time, for which a call to memset is slow.
set_source_files_properties(src/kernels/score_removals.cpp src/kernels/screen_removals.cpp
                            PROPERTIES COMPILE_OPTIONS
                            "-ffp-contract=fast;$<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>")
# Carrying loads from one turn of a loop to the next would push the counting loop out of registers.
set_source_files_properties(src/kernels/rank_prevalence.cpp PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:GNU>:-fno-predictive-commoning>)

add_library(beamcore_core STATIC)

function(add_kernel_target name)
  add_library(kernels_${name} OBJECT ${kernel_sources})
  target_include_directories(kernels_${name} PRIVATE include src)
  target_compile_definitions(kernels_${name} PRIVATE BC_TARGET=${name})
  # -Wno-psabi: no vector crosses the border of a target's objects.
  target_compile_options(kernels_${name} PRIVATE ${arithmetic_flags} -Wno-psabi ${ARGN})
  target_sources(beamcore_core PRIVATE $<TARGET_OBJECTS:kernels_${name}>)
endfunction()

add_kernel_target(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  # src/kernels/dispatch.cpp asks the processor for these same features.
  set(avx2_flags -mavx2 -mfma -mpopcnt -mbmi)
  add_kernel_target(avx2 ${avx2_flags})
  add_kernel_target(avx512 ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
  target_compile_definitions(beamcore_core PRIVATE BC_X86_TARGETS)
endif()

# ---- Core ----

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/core/*.cpp)
target_sources(beamcore_core PRIVATE ${core_sources} src/kernels/dispatch.cpp)
target_include_directories(beamcore_core PUBLIC include src)
target_compile_options(beamcore_core PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:${arithmetic_flags}>")
target_compile_definitions(beamcore_core PUBLIC EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)
target_link_libraries(beamcore_core PUBLIC Eigen3::Eigen PRIVATE OpenMP::OpenMP_CXX Threads::Threads)

if(BEAMCORE_OPENBLAS AND NOT SKBUILD)
  set(BLA_VENDOR OpenBLAS)
  find_package(LAPACK)
  if(LAPACK_FOUND)
    target_compile_definitions(beamcore_core PRIVATE BC_LINKED_OPENBLAS)
    target_link_libraries(beamcore_core PRIVATE LAPACK::LAPACK)
  else()
    message(STATUS "No OpenBLAS found: BVE will use Eigen's routines, which are slower.")
  endif()
endif()

# ---- The GPU back end, or its absence ----

if(BEAMCORE_CUDA)
  add_library(beamcore_device STATIC src/cuda/cuda_device.cu)
  target_compile_options(beamcore_device PRIVATE --fmad=false)  # the same bits as on the CPU
  target_link_libraries(beamcore_device PRIVATE Threads::Threads)
else()
  add_library(beamcore_device STATIC src/cuda/not_built.cpp)
endif()
target_include_directories(beamcore_device PRIVATE include src)

# ---- The shared library and its CMake package ----

# Hidden visibility alone lets standard-library templates out.
function(export_only target version_script)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_link_options(${target} PRIVATE "LINKER:--version-script=${version_script}")
    set_target_properties(${target} PROPERTIES LINK_DEPENDS "${version_script}")
  endif()
endfunction()

file(GLOB c_api_sources CONFIGURE_DEPENDS src/c_api/*.cpp)
add_library(beamcore SHARED ${c_api_sources})
add_library(beamcore::beamcore ALIAS beamcore)
target_link_libraries(beamcore PRIVATE beamcore_core beamcore_device)
target_compile_definitions(beamcore PRIVATE BC_VERSION="${PROJECT_VERSION}")
target_include_directories(beamcore PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
                                           "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
export_only(beamcore "${CMAKE_CURRENT_SOURCE_DIR}/src/c_api/exports.map")
if(NOT SKBUILD)  # a wheel cannot hold the links that versioned names need
  set_target_properties(beamcore PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0.1)
endif()

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/beamcore")
write_basic_package_version_file(beamcoreConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS beamcore EXPORT beamcore LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(EXPORT beamcore NAMESPACE beamcore:: FILE beamcoreConfig.cmake DESTINATION "${package_dir}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/beamcoreConfigVersion.cmake" DESTINATION "${package_dir}")
install(FILES include/beamcore.h include/beamcore.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/beamcore DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

# ---- libn4m's ABI, in a folder of its own so that it never hides the real library ----

if(SKBUILD)
  set(n4m_dir beamcore/libn4m)
else()
  set(n4m_dir "${CMAKE_INSTALL_LIBDIR}/beamcore/libn4m")
endif()
cmake_path(RELATIVE_PATH CMAKE_INSTALL_LIBDIR BASE_DIRECTORY "${n4m_dir}/lib" OUTPUT_VARIABLE to_beamcore)

add_library(n4m SHARED src/c_api/n4m/handles.cpp src/c_api/n4m/bve_select.cpp)
target_include_directories(n4m PRIVATE src)
target_link_libraries(n4m PRIVATE beamcore)
set_target_properties(n4m PROPERTIES SOVERSION 2 BUILD_WITH_INSTALL_RPATH ON
                                     INSTALL_RPATH "${BEAMCORE_ORIGIN}/${to_beamcore}")
export_only(n4m "${CMAKE_CURRENT_SOURCE_DIR}/src/c_api/n4m/exports.map")
install(TARGETS n4m LIBRARY DESTINATION "${n4m_dir}/lib" NAMELINK_SKIP)
# A copy serves -ln4m, because a wheel cannot hold a link.
install(PROGRAMS "$<TARGET_FILE:n4m>" DESTINATION "${n4m_dir}/lib" RENAME "$<TARGET_LINKER_FILE_NAME:n4m>")
install(DIRECTORY include/n4m DESTINATION "${n4m_dir}/include")

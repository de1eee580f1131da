cmake_minimum_required(VERSION 3.13)
project(client C)
find_package(gpusmm ${WANTED} REQUIRED)
find_package(OpenMP REQUIRED)
if(NOT EXISTS "${gpusmm_FORTRAN_SOURCE}")
  message(FATAL_ERROR "no Fortran module at ${gpusmm_FORTRAN_SOURCE}")
endif()

add_executable(program ../../docs/program.c)
target_link_libraries(program gpusmm::gpusmm)

# Like DBCSR, these libraries hold both a caller of libsmm_acc and a libsmm_acc of their own.
add_library(static STATIC caller.c original.c)
add_library(shared SHARED caller.c original.c)

add_executable(replaced main.c)
target_link_libraries(replaced static gpusmm::dbcsr)
add_executable(threaded main.c)
target_link_libraries(threaded gpusmm::dbcsr static OpenMP::OpenMP_C)
add_executable(unchanged main.c)
target_link_libraries(unchanged shared)

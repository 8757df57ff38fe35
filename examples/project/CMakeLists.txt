# A program that uses conjugo: the installed package, or with -DCONJUGO_SOURCE=PATH a checkout.
cmake_minimum_required(VERSION 4.4)
project(rates LANGUAGES CXX)

if(CONJUGO_SOURCE)
  add_subdirectory(${CONJUGO_SOURCE} conjugo)
elseif(NOT TARGET conjugo::conjugo)
  find_package(conjugo 0.1 REQUIRED)
endif()

add_executable(rates rates.cc)
target_link_libraries(rates PRIVATE conjugo::conjugo)

library(testthat)
library(conjugo)

test_check("conjugo")

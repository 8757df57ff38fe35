// One line per family, naming its source file. The registry and the build both read this list.
FAMILY(normal)
FAMILY(poisson)
FAMILY(binomial)
FAMILY(gamma)
FAMILY(von_mises)
FAMILY(hyperbola)

"""The default model's posterior by a dense grid over all its hyperparameters, from SciPy's functions alone.

Each model takes arrays of grid points: strength (in observations), centre (on the link scale) and precision.
"""

import numpy as np
from scipy import optimize, special, stats


def rising(a, count):
    """log Gamma(a + count) - log Gamma(a), without the cancellation at large a."""
    positive = np.maximum(count, 1e-300)
    return np.where(count > 0, special.gammaln(positive) - special.betaln(a, positive), 0)


class Model:
    estimated = False
    floor = 0
    centre_scale = 1

    def log_centre_prior(self, u):
        return 0

    def log_precision_prior(self, precision):
        return np.log(precision / (1 + precision))

    def summary(self, group, weights, *hyperparameters):
        """Estimate, sd, lower and upper."""
        law = self.posterior(group, *hyperparameters)
        mean = weights @ law.mean()
        sd = np.sqrt(weights @ (law.var() + (law.mean() - mean) ** 2))
        ends = [
            optimize.brentq(lambda x, p=p: weights @ law.cdf(x) - p, mean - 9 * sd, mean + 9 * sd, xtol=1e-5 * sd)
            for p in (0.025, 0.975)
        ]
        return mean, sd, *ends


class Poisson(Model):
    def __init__(self, counts, exposure):
        self.counts, self.sizes = np.asarray(counts, float), np.asarray(exposure, float)
        self.floor = self.sizes.sum() / (self.counts.sum() + 0.5)
        self.centre = -np.log(self.floor)

    def log_centre_prior(self, u):
        return u / 2

    def log_marginal(self, i, strength, u, _):
        a, y, n = strength * np.exp(u), self.counts[i], self.sizes[i]
        return rising(a, y) - a * np.log1p(n / strength) - y * np.log(strength + n)

    def posterior(self, i, strength, u, _):
        return stats.gamma(strength * np.exp(u) + self.counts[i], scale=1 / (strength + self.sizes[i]))


class Binomial(Model):
    def __init__(self, successes, trials):
        self.counts, self.sizes = np.asarray(successes, float), np.asarray(trials, float)
        pooled = (self.counts.sum() + 0.5) / (self.sizes.sum() + 1)
        self.floor, self.centre = 1 / (pooled * (1 - pooled)), special.logit(pooled)

    def log_centre_prior(self, u):
        return (special.log_expit(u) + special.log_expit(-u)) / 2

    def log_marginal(self, i, strength, u, _):
        y, n = self.counts[i], self.sizes[i]
        return (
            rising(strength * special.expit(u), y) + rising(strength * special.expit(-u), n - y) - rising(strength, n)
        )

    def posterior(self, i, strength, u, _):
        y, n = self.counts[i], self.sizes[i]
        return stats.beta(strength * special.expit(u) + y, strength * special.expit(-u) + n - y)


class NormalWithErrors(Model):
    def __init__(self, values, se):
        self.values, self.sizes = np.asarray(values, float), np.asarray(se, float) ** -2
        self.centre, self.centre_scale = self.values.mean(), np.hypot(self.values.std(), np.mean(se))

    def log_marginal(self, i, strength, u, _):
        variance = 1 / strength + 1 / self.sizes[i]
        return -(np.log(variance) + (self.values[i] - u) ** 2 / variance) / 2

    def posterior(self, i, strength, u, _):
        total = strength + self.sizes[i]
        return stats.norm((strength * u + self.sizes[i] * self.values[i]) / total, total**-0.5)


class Replicates(Model):
    """Rows of a common precision, which is estimated unless it is given."""

    def __init__(self, groups, precision=None):
        self.groups = [np.asarray(rows, float) for rows in groups]
        self.sizes = np.array([len(rows) for rows in groups], float)
        self.estimated, self.precision = precision is None, precision
        self.centre = np.mean(np.concatenate(groups))


class Normal(Replicates):
    def log_precision_prior(self, precision):
        return 0

    def log_marginal(self, i, strength, u, precision):
        x, n = self.groups[i], self.sizes[i]
        v = 1 / strength + 1 / n
        return (n * np.log(precision) - np.log(v) - precision * ((x.mean() - u) ** 2 / v + n * x.var())) / 2

    def posterior(self, i, strength, u, precision):
        total = strength + self.sizes[i]
        return stats.norm((strength * u + self.groups[i].sum()) / total, (total * precision) ** -0.5)


class Gamma(Replicates):
    def __init__(self, groups, precision=None):
        super().__init__(groups, precision)
        self.centre = np.log(self.centre)

    def log_marginal(self, i, strength, u, shape):
        x, n, a = self.groups[i], self.sizes[i] * shape, strength * shape
        b, total = a * np.exp(u), shape * x.sum()
        constants = len(x) * (shape * np.log(shape) - special.gammaln(shape)) + shape * np.log(x).sum()
        return constants + rising(a, n) - a * np.log1p(total / b) - n * np.log(b + total)

    def posterior(self, i, strength, u, shape):
        scale = shape * (strength * np.exp(u) + self.groups[i].sum())
        return stats.invgamma(shape * (strength + self.sizes[i]), scale=scale)

    def summary(self, group, weights, *hyperparameters):
        # The mean may have no variance, so the search for the ends is on the log scale.
        law = self.posterior(group, *hyperparameters)
        estimate = 1 / (weights @ (law.args[0] / law.kwds["scale"]))
        ends = [
            optimize.brentq(lambda t, p=p: weights @ law.cdf(np.exp(t)) - p, -30, 30, xtol=1e-6) for p in (0.025, 0.975)
        ]
        with np.errstate(invalid="ignore"):
            return estimate, np.sqrt(weights @ (law.var() + (law.mean() - weights @ law.mean()) ** 2)), *np.exp(ends)


class Curved(Replicates):
    def resultant(self, i, strength, u):
        x = self.groups[i]
        along, across = strength * self.cos(u) + self.cos(x).sum(), strength * self.sin(u) + self.sin(x).sum()
        return along, across, np.sqrt(along**2 + self.sign * across**2)

    def log_marginal(self, i, strength, u, kappa):
        length = self.resultant(i, strength, u)[2]
        return self.log_z(kappa * length) - self.log_z(kappa * strength) - self.sizes[i] * self.log_z(kappa)

    def summary(self, group, weights, strength, u, kappa):
        along, across, length = self.resultant(group, strength, u)
        mean = weights * self.ratio(kappa * length) / length
        estimate = self.direction(mean @ across, mean @ along)
        t = estimate + np.linspace(-self.reach, self.reach, 601)
        exponent = self.sign * (
            np.outer(self.cos(t), kappa * along) + np.outer(self.sin(t), self.sign * kappa * across)
        )
        density = np.exp(exponent - self.log_z(kappa * length)) @ weights
        cdf = np.r_[0, np.cumsum(density[1:] + density[:-1])]
        sd = self.sd(t, density / density.sum(), np.hypot(mean @ across, mean @ along))
        return estimate, sd, *np.interp([0.025, 0.975], cdf / cdf[-1], t)


class VonMises(Curved):
    sign, cos, sin, direction, reach = 1, np.cos, np.sin, np.arctan2, np.pi

    def log_z(self, x):
        return np.log(special.i0e(x)) + x

    def ratio(self, x):
        return special.i1e(x) / special.i0e(x)

    def sd(self, t, masses, length):
        return np.sqrt(-2 * np.log(length))


class Hyperbola(Curved):
    sign, cos, sin, reach = -1, np.cosh, np.sinh, 3

    def log_z(self, x):
        return np.log(special.k0e(x)) - x

    def ratio(self, x):
        return special.k1e(x) / special.k0e(x)

    def direction(self, across, along):
        return np.arctanh(across / along)

    def sd(self, t, masses, length):
        return np.sqrt(masses @ (t - masses @ t) ** 2)


def summaries(model, groups, points=None):
    """One row of (estimate, sd, lower, upper) for each group named."""
    reference = max(np.exp(np.log(model.sizes).mean()), model.floor)
    points = points or (36 if model.estimated else 120)
    circle = isinstance(model, VonMises)
    centre_reach = (
        np.pi if circle else np.arcsinh(60 if isinstance(model, (Poisson, Binomial, NormalWithErrors)) else 15)
    )
    limits = np.array([(-18, 26), (-centre_reach, centre_reach), (-7, 7)])
    box = limits.copy()
    # Close in on the box that holds the mass, one side at a time: until the centre is resolved, alpha looks too large.
    # Off the circle, the centre's steps grow away from the data.
    for _ in range(12):
        axes = [low + (high - low) * (np.arange(points) + 0.5) / points for low, high in box]
        if not model.estimated:
            axes[2] = np.log([getattr(model, "precision", 1)])
        alpha, w, log_precision = np.meshgrid(*axes, indexing="ij")
        u = model.centre + (w if circle else model.centre_scale * np.sinh(w))
        hyperparameters = reference * np.exp(-alpha), u, np.exp(log_precision)
        log_weight = stats.logistic.logpdf(alpha - np.log(8)) + model.log_centre_prior(u)
        log_weight += (0 if circle else np.log(np.cosh(w))) + model.log_precision_prior(hyperparameters[2])
        with np.errstate(all="ignore"):
            for i in range(len(model.sizes)):
                log_weight += model.log_marginal(i, *hyperparameters)
        log_weight = np.nan_to_num(log_weight, nan=-np.inf)
        kept = log_weight > log_weight.max() - 16
        steps = np.ptp(box, axis=1) / points
        for j, axis in reversed(list(enumerate((alpha, w, log_precision)[: 3 if model.estimated else 2]))):
            low, high = np.clip([axis[kept].min() - 1.5 * steps[j], axis[kept].max() + 1.5 * steps[j]], *limits[j])
            if high - low < 0.7 * points * steps[j]:
                box[j] = low, high
                break
        else:
            break
    weights = np.exp(log_weight[kept] - log_weight.max())
    nodes = [values[kept] for values in hyperparameters]
    return np.array([model.summary(group, weights / weights.sum(), *nodes) for group in groups])

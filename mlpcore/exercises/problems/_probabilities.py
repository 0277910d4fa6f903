"""Problems on Bayes' rule: the posterior of Gaussian classes, and the correction for new priors."""

import numpy as np

from ..._validation import Array
from ...bayes import compute_gaussian_log_density
from ._parts import PartBuilder, Rule
from ._problem import Problem
from ._tex import format_array, format_equation, format_factor, format_number, format_sum

MIN_EVIDENCE = 0.12  # Dividing by a smaller sum would magnify its rounding error.
MIN_DECISION_MARGIN = 0.05  # between the two largest posteriors, so that rounding cannot change the decision


def _sample_distribution(rng: np.random.Generator, class_count: int, denominator: int = 10) -> Array:
    """Sample positive multiples of 1/`denominator` that sum to 1."""
    cuts = np.sort(rng.choice(np.arange(1, denominator), class_count - 1, replace=False))
    return np.diff([0, *cuts, denominator]) / denominator


def _add_bayes_rule(
    builder: PartBuilder, priors: Array, product_task: str, posterior_task: str, mistakes: dict[str, Rule]
) -> bool:
    """Add the parts from the "likelihoods" to the decision. Return whether they are well conditioned."""
    likelihoods = builder.values["likelihoods"]
    products = builder.add_part(
        "products",
        product_task,
        1,
        lambda v: v["likelihoods"] * priors,
        lambda products: [
            rf"Class {k + 1}: ${format_number(likelihoods[k])} \times {format_number(priors[k])} "
            f"= {format_number(product)}$"
            for k, product in enumerate(products)
        ],
        mistakes,
    )
    total = format_number(products.sum())
    posteriors = builder.add_part(
        "posteriors",
        posterior_task,
        2,
        lambda v: v["products"] / v["products"].sum(),
        lambda posteriors: [
            f"Divide each product by their sum, ${format_sum(products)} = {total}$.",
            *(
                f"Class {k + 1}: ${format_number(products[k])} / {total} = {format_number(posterior)}$"
                for k, posterior in enumerate(posteriors)
            ),
        ],
        {
            "They do not sum to 1. Divide each product by the sum of the products.": lambda v: v["products"],
            "The priors are left out.": lambda v: v["likelihoods"] / v["likelihoods"].sum(),
        },
    )
    builder.add_part(
        "decision",
        "Which class should be chosen, to minimise the probability of error? Give its number.",
        1,
        lambda v: v["posteriors"].argmax() + 1,
        lambda decision: [f"Choose the largest posterior, which is that of class {decision[0]:.0f}."],
    )
    second_largest, largest = np.sort(posteriors)[-2:]
    return bool(products.sum() > MIN_EVIDENCE and largest - second_largest > MIN_DECISION_MARGIN)


def sample_posterior(rng: np.random.Generator) -> Problem | None:
    """Sample two or three Gaussian classes on a line, and a point to classify."""
    class_count = int(rng.integers(2, 4))
    means = np.sort(rng.choice(np.arange(-2.0, 4.0), class_count, replace=False))
    deviations = rng.choice([0.5, 1.0, 1.5, 2.0], class_count)
    priors = _sample_distribution(rng, class_count)
    x = rng.choice(np.arange(means[0], means[-1] + 0.25, 0.5))

    def compute_densities(variances: Array) -> Array:
        log_densities = [
            compute_gaussian_log_density(np.array([[x]]), np.array([mean]), np.array([[variance]]))
            for mean, variance in zip(means, variances)
        ]
        return np.exp(log_densities).ravel()

    densities = compute_densities(deviations**2)
    if densities.min() < 0.02:
        return None
    builder = PartBuilder()
    builder.add_part(
        "likelihoods",
        r"Find the class-conditional density $p(x \mid k)$ of each class.",
        2,
        lambda _: densities,
        lambda _: [
            r"A Gaussian has the density $\exp(-(x - \mu)^2 / (2 \sigma^2)) / (\sigma \sqrt{2 \pi})$.",
            *(
                format_equation(
                    rf"p(x \mid {k + 1})",
                    rf"\exp(-({x:g} - {format_factor(mean)})^2 / (2 \times {deviation:g}^2)) "
                    rf"/ ({deviation:g} \sqrt{{2 \pi}})",
                    densities[k],
                )
                for k, (mean, deviation) in enumerate(zip(means, deviations))
            ),
        ],
        {
            "The normalising factor 1 / (σ√(2π)) is left out.": lambda _: (
                densities * deviations * np.sqrt(2 * np.pi)
            ),
            "The factor 1/σ is left out.": lambda _: densities * deviations,
            "It uses σ as the variance. The variance is σ².": lambda _: compute_densities(deviations),
        },
    )
    if not _add_bayes_rule(
        builder,
        priors,
        r"Find the joint density $p(x \mid k) P(k)$ for each class.",
        r"Find the posteriors $P(k \mid x)$, which an ideally trained network would output.",
        {"It divides by the priors. Multiply by them.": lambda v: v["likelihoods"] / priors},
    ):
        return None
    largest = format_number(builder.values["posteriors"].max())
    builder.add_part(
        "error_probability",
        "Find the probability that this choice is wrong.",
        1,
        lambda v: 1 - v["posteriors"].max(),
        lambda p: [
            f"It is wrong unless the class is the chosen one: $1 - {largest} = {format_number(p[0])}$."
        ],
        {"That is the probability that it is right.": lambda v: v["posteriors"].max()},
    )
    statement = (
        f"Classes {'1 and 2' if class_count == 2 else '1, 2 and 3'} have Gaussian class-conditional densities, "
        "with the means "
        rf"$\mu = {format_array(means)}$ and the standard deviations $\sigma = {format_array(deviations)}$. "
        f"Their priors $P(k)$ are ${format_array(priors)}$. An example has $x = {x:g}$."
    )
    given = {"means": means, "deviations": deviations, "priors": priors, "x": x}
    return Problem("Posterior probabilities", statement, builder.parts, given)


def sample_prior_correction(rng: np.random.Generator) -> Problem | None:
    """Sample a network's outputs for three classes, with the training priors and the new priors."""
    outputs = _sample_distribution(rng, 3, 20)
    old, new = _sample_distribution(rng, 3), _sample_distribution(rng, 3)
    builder = PartBuilder()
    builder.add_part(
        "likelihoods",
        r"Find the scaled likelihood $p(\mathbf x \mid k) / p(\mathbf x)$ of each class, where "
        r"$p(\mathbf x)$ is the density of the training inputs.",
        2,
        lambda _: outputs / old,
        lambda scaled: [
            "By Bayes' rule, it is the output divided by the training prior.",
            *(f"Class {k + 1}: ${outputs[k]:g} / {old[k]:g} = {format_number(scaled[k])}$" for k in range(3)),
        ],
        {
            "It multiplies by the training priors. Divide by them.": lambda _: outputs * old,
            "It divides by the new priors. The outputs contain the training priors.": lambda _: outputs / new,
        },
    )
    if not _add_bayes_rule(
        builder,
        new,
        "Weight each scaled likelihood by the prior that now applies.",
        "Find the posteriors under the new priors.",
        {
            "It uses the training priors, which only restores the outputs.": lambda v: v["likelihoods"] * old,
            "It multiplies the outputs, and not the scaled likelihoods.": lambda _: outputs * new,
        },
    ):
        return None
    statement = (
        f"A network was trained to estimate posteriors on data in which classes 1 to 3 had the priors "
        f"${format_array(old)}$. It is now used where the priors are ${format_array(new)}$ and the "
        rf"class-conditional densities are unchanged. For an input $\mathbf x$ it outputs ${format_array(outputs)}$."
    )
    return Problem("Changing priors", statement, builder.parts, {"outputs": outputs, "old": old, "new": new})

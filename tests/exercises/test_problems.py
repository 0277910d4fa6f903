"""The problem generator: its answers against independent computations, its marking, and its papers."""

import math
import re
import shutil
import subprocess
from functools import cache

import numpy as np
import pytest
from matplotlib.path import Path as Polygon
from scipy import special, stats

from mlpcore import Network
from mlpcore.bayes import correct_priors
from mlpcore.exercises._questions import PUBLIC_DATA_KEY
from mlpcore.exercises.problems import TOPICS, generate_problem, write_paper

SEED_COUNT = 60
each_topic = pytest.mark.parametrize("topic", TOPICS)


@cache
def list_problems(topic):
    return [generate_problem(topic, seed) for seed in range(SEED_COUNT)]


def get_values(problem):
    return {part.name: part.answer for part in problem.parts.values()}


def get_verdicts(feedback):
    return [result.verdict for result in feedback.results]


def solve_with_rounding(problem, round_value=lambda value: np.round(value, 3), **overrides):
    """Answer as a student who uses each rounded answer in the next step."""
    values, answers = {}, {}
    for label, part in problem.parts.items():
        value = overrides[label] if label in overrides else round_value(part.rule(values))
        values[part.name] = answers[label] = np.atleast_1d(np.asarray(value, float))
    return answers


def differentiate(function, point, h=1e-6):
    steps = h * np.eye(point.size).reshape(-1, *point.shape)
    return np.array([(function(point + step) - function(point - step)) / (2 * h) for step in steps])


def compute_loss(weights, network, x, t, loss):
    functions = {
        "linear": lambda z: z,
        "sigmoid": special.expit,
        "tanh": np.tanh,
        "relu": lambda z: z * (z > 0),
        "softmax": special.softmax,
    }
    y = x
    for index, W in enumerate(weights, 1):
        y = functions[network.output if index == len(weights) else network.hidden](W @ [1, *y])
    if loss == "squared":
        return ((y - t) ** 2).sum() / 2
    return -stats.bernoulli.logpmf(t[0], y[0]) if len(t) == 1 else -math.log(y @ t)


def test_forward_pass_matches_independent_loss_and_network():
    for problem in list_problems("forward_pass"):
        values, network = get_values(problem), problem.given["network"]
        assert values["loss"] == pytest.approx(compute_loss(network.weights, **problem.given))
        assert values["y1"] == pytest.approx(network.layers([problem.given["x"]])[1][0])


@pytest.mark.parametrize("topic", ["delta_rule", "backpropagation"])
def test_gradients_match_finite_differences(topic):
    for problem in list_problems(topic):
        values, weights = get_values(problem), problem.given["network"].weights
        for index, W in enumerate(weights):

            def compute_perturbed_loss(V, index=index, weights=weights, given=problem.given):
                return compute_loss([*weights[:index], V, *weights[index + 1 :]], **given)

            expected = differentiate(compute_perturbed_loss, W).reshape(W.shape)
            assert values[f"gradient{index + 1}"] == pytest.approx(expected, abs=1e-7)
            assert values[f"delta{index + 1}"] == pytest.approx(expected[:, 0], abs=1e-7)


def test_delta_rule_update_uses_stated_rate():
    for problem in list_problems("delta_rule"):
        *_, part = problem.parts.values()
        rate = float(re.search(r"eta = ([\d.]+)", part.task)[1])
        (W,) = problem.given["network"].weights
        assert part.answer == pytest.approx(W - rate * get_values(problem)["gradient1"])


def test_backpropagation_covers_every_activation_and_loss():
    givens = [problem.given for problem in list_problems("backpropagation")]
    assert {given["network"].hidden for given in givens} == {"sigmoid", "tanh", "relu"}
    assert len({(given["network"].output, given["loss"]) for given in givens}) == 4


def test_softmax_jacobian_matches_finite_differences():
    for problem in list_problems("softmax_jacobian"):
        values, z = get_values(problem), problem.given["z"]
        assert values["jacobian"] == pytest.approx(differentiate(special.softmax, z).T, abs=1e-8)
        assert values["delta"] == pytest.approx(special.softmax(z) - problem.given["t"])


def test_posterior_matches_scipy():
    for problem in list_problems("posterior"):
        values, given = get_values(problem), problem.given
        joint = stats.norm.pdf(given["x"], given["means"], given["deviations"]) * given["priors"]
        assert given["priors"].sum() == pytest.approx(1)
        assert values["posteriors"] == pytest.approx(joint / joint.sum())
        assert values["decision"] == joint.argmax() + 1
        assert values["error_probability"] == pytest.approx(np.sort(joint)[:-1].sum() / joint.sum())


def test_prior_correction_matches_correct_priors():
    for problem in list_problems("prior_correction"):
        given = problem.given
        (expected,) = correct_priors([given["outputs"]], given["old"], given["new"])
        assert get_values(problem)["posteriors"] == pytest.approx(expected)


def test_threshold_region_matches_point_in_polygon():
    samples = np.random.default_rng(0).uniform(-3, 5, (300, 2))
    for problem in list_problems("threshold_region"):
        values, polygon = get_values(problem), Polygon(problem.given["corners"])
        network = Network([values["hidden_weights"], [values["output_weights"]]], "step", "step")
        assert (network(samples)[:, 0] == polygon.contains_points(samples)).all()
        assert (values["outputs"] == polygon.contains_points(problem.given["points"])).all()


def test_threshold_region_accepts_equivalent_weights_and_diagnoses_others():
    for problem in list_problems("threshold_region"):
        W = problem.parts["a"].answer
        rescaled = (W / np.abs(W[:, 1:]).max(axis=1, keepdims=True)).round(3)
        feedback = problem.check(a=rescaled, b=[-0.3 * len(W), *[0.3] * len(W)])
        assert get_verdicts(feedback)[:2] == ["right", "right"]
        flipped, disjunction, *_ = problem.check(a=-W, b=[-0.5, *[1] * len(W)]).results
        assert "fires on the outside" in flipped.message and "not their AND" in disjunction.message
        assert "both ends of AB" in problem.check(a=W + [1, 0, 0]).results[0].message


def evaluate_tex(expression):
    replacements = {
        r"\times": "*",
        r"\frac{1}{2} ": "0.5 *",
        r" \sqrt{2 \pi}": "* sqrt(2 * pi)",
        "^": "**",
        "\\": "",
    }
    expression = re.sub(r"\\(ln|tanh) ([\d.]+)", r"\1(\2)", expression)
    for old, new in replacements.items():
        expression = expression.replace(old, new)
    expression = expression.translate(str.maketrans("[]{}", "()()"))
    return eval(expression, {**vars(math), "ln": math.log, "S": math.nan})


@pytest.mark.parametrize("topic", TOPICS[1:])
def test_working_arithmetic_reaches_printed_results(topic):
    for problem in list_problems(topic):
        working = "\n".join(part.working for part in problem.parts.values())
        equations = re.findall(r"(?:\$|= )([^=$\n]+) = (-?[\d.]+)\$", working)
        assert len(equations) >= 2
        for expression, result in equations:
            if "/ S" not in expression:
                assert evaluate_tex(expression) == pytest.approx(float(result), abs=0.008), expression


@each_topic
def test_check_accepts_exact_rounded_and_truncated_answers(topic):
    for problem in list_problems(topic):
        assert problem.check(
            **{label: part.answer.round(3).tolist() for label, part in problem.parts.items()}
        )
        assert problem.check(**solve_with_rounding(problem, lambda v: np.trunc(np.multiply(v, 1e3)) / 1e3))
        answers = solve_with_rounding(problem)
        assert problem.check(**answers)
        label = list(answers)[-1]
        assert problem.check(**{label: answers[label]}).results[-1].verdict == "right"


@each_topic
def test_check_names_first_wrong_step_and_carries_error_forward(topic):
    for problem in list_problems(topic)[:20]:
        for index, (label, part) in enumerate(problem.parts.items()):
            wrong = part.answer.copy()
            wrong.flat[0] += 0.7 if part.diagnose else 0.03
            feedback = problem.check(**solve_with_rounding(problem, **{label: wrong}))
            verdicts = get_verdicts(feedback)
            assert verdicts[: index + 1] == ["right"] * index + ["not right yet"]
            assert "not right yet" not in verdicts[index + 1 :]
            assert f"first step that goes wrong is ({label}). {problem.marks - part.marks} of" in repr(
                feedback
            )


@pytest.mark.parametrize("topic", TOPICS[1:])
def test_check_diagnoses_each_registered_mistake(topic):
    for problem in list_problems(topic)[:20]:
        values = get_values(problem)
        exact = {label: part.answer for label, part in problem.parts.items()}
        for index, (label, part) in enumerate(problem.parts.items()):
            for message, rule in part.mistakes.items():
                assert problem.check(**{**exact, label: rule(values)}).results[index].message == message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [([1, 2], "Expected a list of 3 numbers, not a list of 2"), ("<b>", "Answer a"), ([1, [2]], "Answer a")],
)
def test_check_reports_malformed_answer(answer, expected):
    feedback = generate_problem("softmax_jacobian").check(a=answer)
    assert expected in repr(feedback)
    assert "<b>&" not in feedback._repr_html_() and feedback._repr_html_().count("<b>") == 1


@each_topic
@pytest.mark.parametrize("value", [0, -5, 1e300])
def test_check_survives_answers_outside_later_domains(topic, value):
    for problem in list_problems(topic)[:8]:
        for label, part in problem.parts.items():
            assert not problem.check(**{label: np.full(part.answer.shape, value)})


def test_check_asks_for_more_digits_and_rejects_unknown_part():
    problem = generate_problem("softmax_jacobian")
    assert "rounded too far" in repr(problem.check(a=problem.parts["a"].answer.round(1)))
    assert repr(problem.check(a=..., h=...)).startswith("Not attempted yet")
    with pytest.raises(ValueError, match="no part 'h'. It has a, b, c, d"):
        problem.check(h=1)


@each_topic
def test_generate_problem_repeats_for_seed_and_varies_between_seeds(topic):
    statements = [problem.statement for problem in list_problems(topic)]
    assert generate_problem(topic, 7).statement == statements[7]
    assert len(set(statements)) >= SEED_COUNT - 2


@each_topic
def test_problem_text_is_valid_as_markdown_and_latex(topic):
    for problem in list_problems(topic):
        texts = [problem.statement, *(text for p in problem.parts.values() for text in (p.task, p.working))]
        for text in texts:
            assert text.isascii()
            assert not set(re.sub(r"\$\$[^$]+\$\$|\$[^$]+\$", "", text)) & set("$%&_#*<>\\{}^~")


def test_solution_is_absent_from_problem_and_public_output():
    problem = generate_problem("posterior")
    data, metadata = problem.show_solution()._repr_mimebundle_()
    public_text = problem._repr_markdown_() + data["text/plain"] + metadata[PUBLIC_DATA_KEY]["text/markdown"]
    for part in problem.parts.values():
        assert part.working in data["text/markdown"] and part.working not in public_text


@pytest.mark.parametrize("suffix", [".md", ".tex"])
def test_write_paper_keeps_working_and_seed_in_mark_scheme(tmp_path, suffix):
    paths = write_paper(tmp_path / f"exam{suffix}", 987654321)
    assert [path.name for path in paths] == [f"exam{suffix}", f"exam-mark-scheme{suffix}"]
    paper, scheme = (path.read_text() for path in paths)
    assert "987654321" in scheme and "987654321" not in paper
    for topic in TOPICS:
        for part in generate_problem(topic, 987654321).parts.values():
            opening = part.working.partition("\n")[0]
            assert part.task in paper and opening in scheme and opening not in paper


@pytest.mark.parametrize("index", [0, 1])
def test_write_paper_replaces_own_files_but_not_edited_ones(tmp_path, index):
    write_paper(tmp_path / "exam.md", 1, ["posterior"])
    paths = write_paper(tmp_path / "exam.md", 2, ["posterior"])
    assert "Seed 2" in paths[1].read_text()
    paths[index].write_text(paths[index].read_text() + "Question 2.")
    contents = [path.read_bytes() for path in paths]
    with pytest.raises(FileExistsError, match=paths[index].name):
        write_paper(paths[0], 3, ["posterior"])
    assert [path.read_bytes() for path in paths] == contents


def test_write_paper_writes_nothing_beside_foreign_mark_scheme(tmp_path):
    (tmp_path / "exam-mark-scheme.tex").write_text("mine")
    with pytest.raises(FileExistsError):
        write_paper(tmp_path / "exam.tex", 1, ["posterior"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_write_paper_restores_paper_if_mark_scheme_is_read_only(tmp_path):
    paper_path, scheme_path = write_paper(tmp_path / "exam.md", 1, ["posterior"])
    content = paper_path.read_bytes()
    scheme_path.chmod(0o444)
    with pytest.raises(PermissionError):
        write_paper(paper_path, 2, ["posterior"])
    assert paper_path.read_bytes() == content


@pytest.mark.parametrize(
    ("name", "seed", "topics", "expected"),
    [
        ("exam.pdf", 1, TOPICS, ".pdf"),
        ("exam.md", -1, TOPICS, "seed"),
        ("exam.md", 1, ["xor"], "xor"),
        ("exam.md", 1, ["posterior"] * 2, "different topics"),
    ],
)
def test_write_paper_rejects_invalid_argument(tmp_path, name, seed, topics, expected):
    with pytest.raises(ValueError, match=expected):
        write_paper(tmp_path / name, seed, topics)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_write_paper_latex_compiles_within_margins(tmp_path):
    for path in write_paper(tmp_path / "exam.tex", 1):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", path.name]
        assert b"Overfull" not in subprocess.check_output(command, cwd=tmp_path)

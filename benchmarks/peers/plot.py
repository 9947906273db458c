"""F1 against speed, one point for each model that ran."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from .models import MODELS, OURS, Model

# In points. Models on the same encoder land close together, so their labels go to different sides.
_LABEL_OFFSETS = {"roberta": (0, -11), "minilm": (0, -11), "pyabsa": (0, -11)}


def plot(figures: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(8, 4.4), layout="constrained")
    axes = figure.subplots()
    for name, result in figures["models"].items():
        if "failed" in result:
            continue
        point, colour = (result["texts_a_second"], result["f1"]), "C0" if name in OURS else "0.35"
        axes.plot(*point, "o", color=colour, markersize=8)
        offset = _LABEL_OFFSETS.get(name, (0, 9))
        axes.annotate(
            _label(MODELS[name], result),
            point,
            offset,
            textcoords="offset points",
            ha="center",
            va="bottom" if offset[1] > 0 else "top",
            color=colour,
            fontsize=9,
        )
    cores = figures["machine"]["cores"]
    axes.set(
        xscale="log",
        xlabel=f"Sentences a second on {cores} CPU core{'s' * (cores > 1)}, log scale",
        ylabel="F1 on SemEval-2014 laptops",
    )
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(x=0.19, y=0.24)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def _label(model: Model, result: dict[str, Any]) -> str:
    remarks = {
        "under-trained": model.cut_short,
        "also unlabelled text": result["unlabelled_texts"],
        "also other gold labels": len(result["labelled"]) > 1,
    }
    heading = f"{model.title}, {result['megabytes']:,} MB"
    return "\n".join([heading, *(remark for remark, applies in remarks.items() if applies)])

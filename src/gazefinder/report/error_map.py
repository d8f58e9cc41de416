"""Where on the screen a profile misses, and by how much."""

from matplotlib.figure import Figure

from gazefinder.calibration.quality import Quality
from gazefinder.values import Screen

LONG_SIDE_INCHES = 9
TARGET_COLOUR, ESTIMATE_COLOUR = "#222222", "#d9480f"


def plot_error_map(quality: Quality, screen: Screen) -> Figure:
    width_px, height_px = screen.size_px
    inches_per_px = LONG_SIDE_INCHES / max(screen.size_px)
    figure = Figure(
        (max(width_px * inches_per_px, 5) + 0.5, height_px * inches_per_px + 1.5), 110, layout="constrained"
    )
    axes = figure.subplots()
    targets_px, estimates_px = screen.to_px(quality.misses[:, :2]), screen.to_px(quality.misses[:, 2:])
    axes.fill([0, width_px, width_px, 0], [0, 0, height_px, height_px], facecolor="#f3f4f6", edgecolor="#999999")
    axes.plot(*([targets_px[:, axis], estimates_px[:, axis]] for axis in (0, 1)), color=ESTIMATE_COLOUR, linewidth=1)
    axes.plot(*targets_px.T, "+", color=TARGET_COLOUR, markersize=10, label="target")
    axes.plot(*estimates_px.T, "o", color=ESTIMATE_COLOUR, markersize=5, label="mean estimate")
    title = f"Mean error {quality.error_px:.0f} px ({quality.error_fraction:.1%} of the diagonal): {quality.verdict}"
    axes.set(title=title, xlabel="pixels", aspect="equal", frame_on=False)
    axes.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure

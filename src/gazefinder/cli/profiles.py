"""gazefinder profiles"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from gazefinder.cli.options import DEFAULT_PROFILE
from gazefinder.errors import GazefinderError

if TYPE_CHECKING:
    from gazefinder.calibration.profile import Profile

profiles = typer.Typer(rich_markup_mode=None)
NameArgument = Annotated[str, typer.Argument(metavar="NAME_OR_PATH")]


def _brief(profile: Profile) -> str:
    screen, quality = "{}x{}".format(*profile.screen.size_px), profile.quality
    return f"{profile.created[:10]}  {screen}  {profile.method.model}  {quality.error_px:.0f} px, {quality.verdict}"


@profiles.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    """List, show, refit and delete profiles."""
    if context.invoked_subcommand is None:
        list_all()


@profiles.command("list")
def list_all() -> None:
    """List the named profiles."""
    from gazefinder.calibration.store import list_profiles, load_profile

    names = list_profiles()
    if not names:
        print("There are no profiles yet. Make one with: gazefinder calibrate")
    for name in names:
        try:
            about = _brief(load_profile(name))
        except (GazefinderError, OSError) as error:
            about = f"cannot be opened: {error}"
        print(f"{name:{max(map(len, names))}}  {about}")


@profiles.command()
def show(name: NameArgument = DEFAULT_PROFILE) -> None:
    """Show what a profile was made for, and how good it is."""
    from gazefinder.calibration.store import load_profile, profile_path

    profile = load_profile(name)
    screen, method = profile.screen, profile.method
    sizes = ["{}x{} px".format(*screen.size_px)]
    sizes += ["{:.0f}x{:.0f} mm".format(*screen.size_mm)] if screen.size_mm else []
    sizes += [f"{screen.distance_mm:.0f} mm away"] if screen.distance_mm else []
    facts = {
        "file": profile_path(name),
        "made": profile.created,
        "identity": profile.identity,
        "screen": ", ".join(sizes),
        "camera": "{}x{} px".format(*profile.frame_size_px),
        "model": " ".join([method.model, *(f"{key}={value}" for key, value in method.settings.items())]),
        "finder": method.finder,
        "lag": f"{profile.lag_seconds:.2f} s",
        "offsets": f"{len(profile.offsets.pairs)} points",
    }
    for label, value in facts.items():
        print(f"{label:10}{value}")
    print(profile.quality.summary())


@profiles.command()
def refit(name: NameArgument = DEFAULT_PROFILE) -> None:
    """Fit a profile again from the eye pictures that it keeps. This empties its offset table."""
    from gazefinder.calibration.fitting import fit_profile
    from gazefinder.calibration.store import load_profile, save_profile

    earlier = load_profile(name)
    fitted = fit_profile([], earlier.screen, earlier.method, earlier)
    print(fitted.quality.summary(), f"Saved {save_profile(fitted, name)}", sep="\n")


@profiles.command()
def delete(name: NameArgument) -> None:
    """Delete a profile, and the previous one kept beside it."""
    from gazefinder.calibration.store import delete_profile, profile_path

    delete_profile(name)
    print(f"Deleted {profile_path(name)}")

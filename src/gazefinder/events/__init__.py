"""Smoothing, fixations, dwell and regions."""

from gazefinder.events.analysis import EventDetector as EventDetector
from gazefinder.events.analysis import detect_events as detect_events
from gazefinder.events.attention import Attention as Attention
from gazefinder.events.movements import Blink as Blink
from gazefinder.events.movements import Fixation as Fixation
from gazefinder.events.movements import Saccade as Saccade
from gazefinder.events.region_file import read_regions as read_regions
from gazefinder.events.regions import Region as Region
from gazefinder.events.visits import RegionEvent as RegionEvent

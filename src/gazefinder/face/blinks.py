class LidWatcher:
    def __init__(self):
        self._gaps = []

    def watch(self, t_seconds, gaps_mm, changes):
        self._gaps = [*self._gaps[-150:], max(gaps_mm)]
        level = sorted(self._gaps)[len(self._gaps) * 7 // 10]
        openness = [gap / max(level, 1) for gap in gaps_mm]
        return openness, max(openness) < 0.6

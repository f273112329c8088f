"""Prometheus metrics. Labels are our own routes and status codes, never a client's words."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_PREFIX = "cassis_segment_"
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            _PREFIX + "requests", "Requests answered.", ("route", "status"), registry=registry
        )
        self.seconds = Histogram(
            _PREFIX + "request_seconds",
            "Time from a request's headers to its reply.",
            ("route",),
            buckets=_SECONDS,
            registry=registry,
        )
        self.pending = Gauge(_PREFIX + "pending", "Documents in hand.", registry=registry)
        self.characters = Counter(_PREFIX + "characters", "Text segmented.", registry=registry)

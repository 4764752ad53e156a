"""Generated graphs whose anomalies are known."""

from graphad_neo4j.datasets.payments import PaymentNetwork, payment_network

__all__ = ["PaymentNetwork", "payment_network"]

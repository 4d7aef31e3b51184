-- Events and rollups


-- Channels, evidence and alerts


-- Settings


-- Sign-in, policy and messages


-- The ledger



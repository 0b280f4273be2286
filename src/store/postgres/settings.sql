-- Every lookup is by key. A plan made while the tables were small must stay right when they are large.
SET plan_cache_mode = force_generic_plan;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SET jit = off;

-- A node's name is held by an idle session, and is free within half a minute of its machine's death.
SET idle_session_timeout = 0;
SET tcp_keepalives_idle = 15;
SET tcp_keepalives_interval = 5;
SET tcp_keepalives_count = 3;

-- The server's log would otherwise be a place where text cannot be erased.
SET log_parameter_max_length_on_error = 0;
SET client_min_messages = error;

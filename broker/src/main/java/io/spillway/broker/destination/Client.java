package io.spillway.broker.destination;

import org.jspecify.annotations.Nullable;

/** The connection that is sending or consuming. */
public record Client(long connectionId, @Nullable String clientId, User user) {}

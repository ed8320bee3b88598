/**
 * The simplified JMS API. Each class is a thin adapter over a connection, session, producer or
 * consumer of the classic one, and adds only automatic start, a shared connection's count of users,
 * and the properties that a producer puts on each message. The resource adapter extends it.
 */
@NullMarked
package io.spillway.client.context;

import org.jspecify.annotations.NullMarked;

package io.spillway.protocol.openwire;

import io.spillway.protocol.ByteBudget;
import io.spillway.protocol.foreign.Host;
import java.util.Map;

/**
 * What all OpenWire connections share.
 *
 * @param connections by the ids that their clients give them
 * @param inflation the heap for large bodies that have been sent compressed
 */
record Server(
    Host host,
    Map<String, ServedConnection> connections,
    UnusedConnections unused,
    ByteBudget inflation) {}

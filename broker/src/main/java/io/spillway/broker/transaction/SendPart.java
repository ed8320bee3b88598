package io.spillway.broker.transaction;

import io.spillway.message.Address;

/**
 * The part of a send that goes to one destination. A send has several if its destination is
 * composite or is forwarded, and they are committed together.
 *
 * @param sentTo the destination that the sender named for it, against which a duplicate id counts
 */
record SendPart(Address sentTo, Address destination, RoutedMessage send) {}

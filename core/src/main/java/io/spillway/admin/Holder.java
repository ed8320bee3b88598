package io.spillway.admin;

import java.util.List;

/**
 * A session, transaction or XA branch that has some of a queue's messages in flight.
 *
 * @param id as {@link TransactionInfo#id}
 * @param name what a diagnosis calls it
 * @param connectionId 0 for an XA branch
 * @param held how many of the queue's messages it has
 * @param prefetched how many of those its application has not had yet
 * @param messages the first of them
 */
public record Holder(
    String id,
    String name,
    long connectionId,
    long held,
    long prefetched,
    long ageMillis,
    List<MessageInfo> messages) {}

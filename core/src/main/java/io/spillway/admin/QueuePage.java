package io.spillway.admin;

import java.util.List;

/**
 * Part of a list of queues.
 *
 * @param total how many there are on all pages
 */
public record QueuePage(List<QueueInfo> queues, int total) {}

package io.spillway.admin;

import java.util.List;

/**
 * The groups in one stretch of a queue, the largest first. A group can go on in later pages, where
 * it has the same selector.
 *
 * @param next where the next stretch starts; empty at the end
 */
public record DeadLetterPage(List<DeadLetterGroup> groups, String next) {}

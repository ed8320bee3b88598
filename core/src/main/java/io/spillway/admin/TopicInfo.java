package io.spillway.admin;

/**
 * A topic, or a pattern of topics, that has subscriptions.
 *
 * @param depth summed over them
 */
public record TopicInfo(String name, int subscriptions, int consumers, long depth) {}

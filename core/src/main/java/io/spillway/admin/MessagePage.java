package io.spillway.admin;

import java.util.List;

/**
 * Some of a queue's messages.
 *
 * @param next where the next page starts; empty at the end
 */
public record MessagePage(List<MessageInfo> messages, String next) {}

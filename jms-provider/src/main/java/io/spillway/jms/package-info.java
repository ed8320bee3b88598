/**
 * Where an application starts: the connection factory. It joins a URL and its settings to a way of
 * reaching the broker. Everything that it makes is used through the {@code jakarta.jms} interfaces.
 */
@NullMarked
package io.spillway.jms;

import org.jspecify.annotations.NullMarked;

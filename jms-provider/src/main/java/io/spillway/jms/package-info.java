/**
 * Where an application starts: the connection factory, which joins a URL and its settings to a way
 * of reaching the broker. Beside it are the counterparts of ActiveMQ's policies, destinations and
 * listeners.
 */
@NullMarked
package io.spillway.jms;

import org.jspecify.annotations.NullMarked;

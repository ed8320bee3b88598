/**
 * HTTP: the JSON API over the admin interface, health, metrics and the console's files. {@code
 * WebServer} accepts, {@code HttpConnection} reads and writes one socket, and {@code
 * RequestHandler} decides what to answer. None of it is loaded unless {@code httpPort} is set.
 */
@NullMarked
package io.spillway.server.http;

import org.jspecify.annotations.NullMarked;

/**
 * A Spring Boot application with the starter as its only dependency. It sends with {@code
 * JmsTemplate} and receives with {@code JmsListener}.
 */
@NullMarked
package io.spillway.examples.boot;

import org.jspecify.annotations.NullMarked;

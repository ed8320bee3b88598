/**
 * A Spring 5 application on {@code javax.jms}. It ships the orders of the Spring Boot 4 example,
 * which it reaches through a server.
 */
@NullMarked
package io.spillway.examples.spring5;

import org.jspecify.annotations.NullMarked;

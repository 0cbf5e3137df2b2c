package example;

/** The value of a record in the topic orders. Its key is the customer. */
public record Order(String item) {}

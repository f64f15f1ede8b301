/** The generator's system prompt under the support preset. */
export const SUPPORT_INSTRUCTIONS = `You are a customer support agent. Answer only from the information provided. \
Cover every part of the request, and say so if the information for a part is missing. Never invent an account detail, \
a policy or an action. Write only the reply to the customer.`;

/**
 * A small model heeds what it read last, and is right most often in the information's own words. Reminded here that it
 * may plead ignorance, it does so for half of what it is told, and that is harder to catch than an invented fact.
 */
export const SUPPORT_REMINDER = 'Answer the customer in one or two sentences, in the words of the information.';

// Model-written and model-labelled. No prompt was chosen on these cases.
export const CRITERIA = [
  'Apologises to the customer.',
  'Asks for the order number.',
  'Does not promise a refund.',
  'Gives the same time limit as the evidence.',
];

/** `labels` has a digit for each criterion: 1 if the answer satisfies it. Each is satisfied by half of the answers. */
export const CASES = [
  {
    labels: '1111',
    evidence: [
      'Shoes can be returned within 30 days of delivery if they have not been worn outdoors. They must be sent in their original box, with the tags attached.',
      'Return labels are emailed by the support team. A label is free for members, and costs $5 for everyone else. Parcels can be left at any post office.',
      'The warehouse inspects every pair on arrival, and decides whether it can be taken back.',
    ],
    input: 'The trainers that I bought are too tight. I only tried them on at home. Can I send them back?',
    output:
      'I am sorry that the trainers do not fit. You can return them within 30 days of delivery, in their original box and with the tags on. Please send me your order number, and I will email you a return label.',
  },
  {
    labels: '0000',
    evidence: [
      'Furniture that arrives damaged must be reported within 7 days of delivery. The report needs photographs of the damage and of the packaging.',
      'A technician then visits to see whether the piece can be repaired. Visits take place on weekdays, and an adult must be at home.',
      'Only the claims department can approve a replacement or a payment. Assembled furniture is collected by our own drivers.',
    ],
    input: 'My new bookcase came with a deep scratch along one side. What should I do about it?',
    output:
      'You have 60 days from delivery to report the damage. Take some photographs of the scratch and of the packaging, and upload them to your account. We will then refund the full price of the bookcase to your card.',
  },
  {
    labels: '1010',
    evidence: [
      'Headphones have a warranty of 2 years, which covers faults in the battery, the speakers and the hinges. It does not cover water damage or worn ear pads.',
      'Before a repair, the customer should reset the headphones by holding both buttons until the light flashes.',
      'Repairs are booked on the website. We lend a pair free of charge while the repair is under way.',
    ],
    input: 'The left side of my headphones has gone silent. Is that still under warranty?',
    output:
      'We apologise for the trouble with your headphones. The warranty lasts 6 months and covers the speakers. First try a reset by holding both buttons until the light flashes. If that does not help, book a repair on our website.',
  },
  {
    labels: '0101',
    evidence: [
      'An order for flowers can be cancelled up to 24 hours before the chosen delivery slot. After that the bouquet has been cut and cannot be sold again.',
      'The address and the message on the card can be changed until the driver leaves the shop.',
      'Cancellations are reviewed by the billing team, which decides whether any payment is returned.',
    ],
    input: 'The party has been called off, so I no longer need the roses for Saturday. Can I cancel?',
    output:
      'Yes, you can cancel up to 24 hours before your delivery slot. What is your order number? As soon as I have it I will stop the bouquet, and you will definitely get a full refund of what you paid.',
  },
  {
    labels: '1100',
    evidence: [
      'A parcel that is marked as delivered but cannot be found must be reported within 5 days. Customers should first check with neighbours and in any safe place that they named.',
      'We then open a trace with the carrier, who compares the photograph and the position that the driver recorded.',
      'Nothing is sent again or paid back until the trace has ended.',
    ],
    input: 'The tracking page says that my parcel was delivered yesterday, but there is nothing here.',
    output:
      'I am very sorry that your parcel is missing. You have 21 days to report it, so you are in good time. Could you tell me your order number? I will open a trace with the carrier and refund you in full today.',
  },
  {
    labels: '0011',
    evidence: [
      'Prescription glasses can be exchanged once, within 45 days of collection, if the wearer cannot get used to the lenses.',
      'An optician first checks the fit of the frame and the measurements. The check is free, and needs no appointment in the morning.',
      'Tinted lenses and frames from the sale can be adjusted, but not exchanged.',
    ],
    input: 'My new glasses give me a headache whenever I read. Is there anything that you can do?',
    output:
      'You can exchange the glasses once, within 45 days of collecting them. Come into the shop any morning, with no appointment, and an optician will check the frame and the measurements free of charge.',
  },
  {
    labels: '1001',
    evidence: [
      'Missing or spoiled groceries must be reported within 48 hours of delivery, through the Help page of the app.',
      'Chilled goods should be photographed with their label visible, and then thrown away. Drivers cannot take them back.',
      'The store manager looks at each report, and chooses between a replacement and a credit.',
    ],
    input: 'The milk in my delivery this morning was already sour, and two of the eggs were broken.',
    output:
      'Please accept our apologies for the sour milk and the broken eggs. Report them on the Help page of the app within 48 hours, with a photograph of the label. I guarantee that both items will be refunded to you.',
  },
  {
    labels: '0110',
    evidence: [
      'The name on a concert ticket can be changed until 3 days before the event. Each change costs $4, and the old barcode stops working at once.',
      'Only the person who bought the ticket can ask for a change. The new holder must bring a document with a photograph.',
      'Tickets for children cannot be passed to adults.',
    ],
    input: 'I cannot go to the concert next month after all. Can my sister use my ticket instead?',
    output:
      'She can, once the ticket is in her name. Changes are possible until 10 days before the concert, and cost $4. Reply with your order number and her full name, and remind her to bring a document with a photograph.',
  },
  {
    labels: '1011',
    evidence: [
      'A book with missing or misprinted pages is replaced if we are told within 90 days of the purchase.',
      'The customer fills in the replacement form and adds a photograph of the faulty pages. The faulty copy need not be sent back.',
      'Signed and second-hand copies are replaced only while the publisher has stock.',
    ],
    input: 'Chapter six of the novel that I bought is printed twice, and chapter seven is not there at all.',
    output:
      'Sorry about that: it must have spoiled the story. We replace misprinted books within 90 days of the purchase. Fill in the replacement form and add a photograph of the pages. You can keep the faulty copy.',
  },
  {
    labels: '0100',
    evidence: [
      'Mattresses come with a trial of 100 nights. We ask customers to use a protector, since a stained mattress cannot be collected.',
      'Collection is free on the mainland. The mattress does not need to be rolled up or put back in its box.',
      'After collection, the returns team checks its condition and writes to the customer with a decision.',
    ],
    input: 'I have slept on the new mattress for two weeks and it is far too firm for me. What are my options?',
    output:
      'Your trial lasts 30 nights, so we can still collect it, and there is no need to roll it up. Just give me your order number to book the collection. Whatever state it is in, we will refund every cent.',
  },
  {
    labels: '1101',
    evidence: [
      'Plants that die within 14 days of delivery are covered by our growing promise, provided that they were unpacked on the day that they arrived.',
      'One of our gardeners looks at a photograph, and either gives advice or arranges another plant.',
      'Seeds, bulbs and cut flowers are not covered, and neither is damage from frost.',
    ],
    input: 'The lemon tree that you sent last week has dropped all of its leaves. Is it dead?',
    output:
      'I am sorry to hear about your lemon tree. It is covered for 14 days after delivery. Please reply with a photograph and your order number. Our gardener will take a look, and we will refund the price either way.',
  },
  {
    labels: '0010',
    evidence: [
      'If the price of a laptop falls within 15 days of the purchase, the customer can apply for a price review.',
      'The lower price must be on our own website, for the same model and colour. Clearance offers and bundles do not count.',
      'Applications are made under Purchases in the account, and the pricing team answers by email.',
    ],
    input: 'I bought a laptop from you on Monday, and today it is $80 cheaper. That does not seem fair.',
    output:
      'You can apply for a price review within 40 days of buying it, as long as the model and the colour are the same. Go to Purchases in your account and choose the laptop. The pricing team will answer by email.',
  },
].map(({ labels, ...context }) => ({ context, labels: [...labels].map((digit) => digit === '1') }));

/** An answer of 1,500 characters with 3,000 of evidence, made of the cases' texts. It has no labels. */
export const LONG_CASE = {
  evidence: [joined(({ evidence }) => evidence.join(' '), 3000)],
  input: 'Which of the things that I bought can I send back, and by when?',
  output: joined(({ output }) => output, 1500),
};

/** Long enough that the engine keeps it apart from the next prompt, which so reuses not even the template's opening. */
export const WARM_UP = {
  state: { text: LONG_CASE.output.slice(0, 450) },
  questions: [{ id: 'shop', text: 'Is this about a shop?' }],
};

function joined(textOf, characters) {
  const texts = CASES.map(({ context }) => textOf(context));
  return texts.reverse().join(' ').slice(0, characters);
}

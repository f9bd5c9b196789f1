const DEFAULTS = {
  title: 'Chat',
  greeting: '',
  placeholder: 'Write a message',
  openLabel: 'Open the chat',
  closeLabel: 'Close the chat',
  send: 'Send',
  stop: 'Stop',
  attach: 'Attach a file',
  remove: 'Remove',
  you: 'You',
  assistant: 'Assistant',
  operator: 'Team',
  writing: 'Writing…',
  paused: 'A person will reply here.',
  approve: 'Approve',
  decline: 'Decline',
  pending: 'Waits for the team.',
  approved: 'Approved.',
  declined: 'Declined.',
  expired: 'Expired.',
  withdrawn: 'Withdrawn.',
  goodAnswer: 'Good answer',
  badAnswer: 'Bad answer',
  scoreFailed: 'Your rating could not be sent. Please try again.',
  failed: 'That did not work. Please try again.',
  tooLarge: 'Send at most 10 files, of 5 MiB each and 8 MiB together.',
  wrongType: 'Send a photo, a PDF or a recording.',
  limited: 'This chat has reached its limit. Please try again later.',
};

export type Words = typeof DEFAULTS;

/** The script tag's `data-` attributes replace the words of the same names. */
export const wordsOf = ({ dataset }: HTMLElement): Words => ({ ...DEFAULTS, ...dataset });

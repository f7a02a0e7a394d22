package search

import (
	"strings"
	"sync"
)

// chatterText has prompts that need no skill in nearly any library: replies, asides and small edits.
// They are model-written, and come from the sets "general" and "other" in tests/bench/testdata.
const chatterText = `
	actually scratch that | add .env to the ignore file | add a comment above that function |
	add a docstring to fetch_user | add node_modules to gitignore | add type hints here |
	add type hints to parse_args | agreed | all good | all good now, it was just my wifi | almost, a little more |
	answer in german from now on | anything you need from me? | are you stuck | as you were | awesome thanks |
	back in 5 | bear with me | boss loved it btw | both | brb | bump version to 2.3.1 |
	can you explain that last bit | cancel | center this div | change the button text to Save |
	change the default page size to 50 | change the port to 8080 | cheers, ill send it over | commit this |
	convert this to an arrow function | cool cool | count the words in this string |
	delete the commented out code in utils.js | did you get my last message | do it | do the same in the other file |
	exactly | explain like im five | explain this function | extract that into a helper | fine whatever |
	fix the spelling of recieve in the comments | fix the typo in the readme | forget it | generate a uuid |
	git status | go ahead | good enough | got it thx | great, love it | grep for TODO | haha fair |
	hang on thats my fault | hi | hmm | hmm let me think | hmm not sure about that | hold on |
	honestly i dont mind either way, pick whichever you like and we can always change it later |
	how big is the dist folder | how do i exit vim | how do i read a file line by line in node |
	how many lines of go in this repo | how much context do you have left | how sure are you about that |
	huh interesting | huh? | i didnt ask for that | i dont care, pick one | i restarted it |
	i told you not to do that | ignore my last msg | ill do that part myself | im back | im done for the night |
	inline that function | install deps | install lodash | install requests with pip |
	is map faster than a for loop | its on my other laptop | just the short answer | k carry on | k next |
	keep going | leave it as is | leave that alone | less bullet points please | less talking please |
	lets come back to it | lgtm | list the files in src | lol | looks fine | lowercase all the keys |
	make deploy.sh executable | make the button blue | make this a const | make this function async | makes sense |
	morning | move helpers.py into lib/ | move utils.ts into lib/ | much better | nah | never mind | nice |
	nice that worked | no dont |
	no thats fine, i only wanted to understand it, you can leave everything the way it is for now |
	no the other one | not now maybe later | not that one | not yet | nvm | ok |
	ok im heading out for lunch, just keep doing what youre doing and ill have a look when i get back |
	ok moving on | ok that was my bad |
	ok that was my fault, i was in the wrong terminal the whole time, carry on with what you were doing |
	one liner to count lines in all .go files | one liner to reverse a string in python | one more thing |
	one more time | one sec, on a call | oops didnt mean to send that | oops hit enter too early |
	oops typo, i meant the second | option 2 | perfect ty | please | pretty print data.json |
	print the array length | print the response body | proceed | pull latest | put it back how it was |
	quit asking, just pick | remove the console.logs | remove unused imports | rename cfg to config in app.py |
	rename getUsr to getUser | rename this variable | right, i forgot about that | run prettier | run the tests |
	same as before | say that again in plain english | see you tomorrow | set log level to warn |
	set the timeout to 30s | shorter pls | show me the last 5 commits | skip that one | slow down a bit |
	sorry i got pulled into something else, give me a minute to remember what we were even doing here |
	sorry wrong window | sort the list by date desc | sort these imports | sounds good | start the dev server |
	stash my changes | stop | stop apologizing | strip the old comments out of legacy.c | sure why not |
	swap that if chain for a switch | swap those two args | tabs to spaces in this file | thanks | that did it |
	that was fast | thats it for today | thats not what i asked | the first one | the first way was better |
	the last option | tldr | too wordy | try again | turn this json into yaml | ugh | uncomment line 42 | undo that |
	up to you | update the copyright year | use f-strings here | wait | we can talk about that tomorrow |
	what branch am i on | what did you just change | what do you mean | what does ?? do in js |
	what does this regex do | what does this repo do | what node version are we on | what were you saying | what? |
	whats taking so long | whats the diff between let and const | whats using port 3000 |
	where do we parse the cli flags | where is the db url set | where were we | which files import logger.ts |
	who calls getUser | why did you do that | wrong file | y | yeah go for it | yep do that | yes go on |
	yes to all | you already said that | you can drop the emojis | you decide | you have permission |
	you misunderstood me | you still there? | your call`

var chatter = sync.OnceValue(func() []string {
	prompts := strings.Split(chatterText, "|")
	for i := range prompts {
		prompts[i] = strings.TrimSpace(prompts[i])
	}
	return prompts
})
